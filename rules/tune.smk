rule tune:
    """Score every candidate on the folds, and pick the winner."""
    input:
        settings=session.settings("tune"),
        table="results/<study>/jobs/{dataset}/table.parquet",
        split="results/<study>/jobs/{dataset}/{partition}/{seed}/split.npz",
        audit=session.after_audit("tune"),
    output:
        search="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/search.json",
        validation="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/validation.zip",
        receipt="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/tune.done",
    log:
        text="results/<study>/logs/{dataset}/{partition}/{seed}/{model}/tune.log",
        benchmark="results/<study>/benchmarks/{dataset}/{partition}/{seed}/{model}/tune.tsv",
    priority: estimated.priority("tune")
    group:
        estimated.group("tune")
    conda:
        "../envs/bakeoff.yaml"
    threads: estimated.threads("tune")
    resources:
        **estimated.requested("tune"),
        mem_mb=estimated.mem_mb("tune"),
        runtime=estimated.runtime("tune"),
        try_number=estimated.attempt(),
        retries_left=estimated.retries_left(),
    params:
        python=session.python,
        home=session.home,
        cache=f"{session.folder}/candidates",
    shell:
        "{params.python:q} {params.home:q}/scripts/tune.py --settings {input.settings:q}"
        " --table {input.table:q} --split {input.split:q} --search {output.search:q}"
        " --validation {output.validation:q} --cache {params.cache:q}"
        " --threads {threads} --retries-left {resources.retries_left}"
        " --attempt {resources.try_number}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
