rule evaluate:
    """Refit the winner with its own library, and store its predictions."""
    input:
        settings=session.settings("evaluate"),
        table="results/<study>/jobs/{dataset}/table.parquet",
        split="results/<study>/jobs/{dataset}/{partition}/{seed}/split.npz",
        search="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/search.json",
        validation="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/validation.zip",
        external=session.upstream("evaluate", "external"),
        audit=session.after_audit("evaluate"),
    output:
        predictions="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/predictions.parquet",
        result="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/result.json",
        probes="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/probes.zip",
        receipt="results/<study>/jobs/{dataset}/{partition}/{seed}/{model}/evaluate.done",
    log:
        text="results/<study>/logs/{dataset}/{partition}/{seed}/{model}/evaluate.log",
        benchmark="results/<study>/benchmarks/{dataset}/{partition}/{seed}/{model}/evaluate.tsv",
    wildcard_constraints:
        model=session.models(ensembles=False),
    priority: estimated.priority("evaluate")
    group:
        estimated.group("evaluate")
    conda:
        "../envs/bakeoff.yaml"
    threads: estimated.threads("evaluate")
    resources:
        **estimated.requested("evaluate"),
        mem_mb=estimated.mem_mb("evaluate"),
        runtime=estimated.runtime("evaluate"),
        try_number=estimated.attempt(),
        retries_left=estimated.retries_left(),
    params:
        python=session.python,
        home=session.home,
        cache=f"{session.folder}/candidates",
    shell:
        "{params.python:q} {params.home:q}/scripts/evaluate.py --settings {input.settings:q}"
        " --table {input.table:q} --split {input.split:q} --search {input.search:q}"
        " --validation {input.validation:q} --predictions {output.predictions:q}"
        " --result {output.result:q} --threads {threads} --retries-left {resources.retries_left}"
        " --external {input.external:q} --cache {params.cache:q}"
        " --probes {output.probes:q}"
        " --attempt {resources.try_number}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
