rule split:
    """Choose the training, validation and test rows."""
    input:
        settings=session.settings("split"),
        table="results/<study>/jobs/{dataset}/table.parquet",
    output:
        split="results/<study>/jobs/{dataset}/{partition}/{seed}/split.npz",
        receipt="results/<study>/jobs/{dataset}/{partition}/{seed}/split.done",
    log:
        text="results/<study>/logs/{dataset}/{partition}/{seed}/split.log",
        benchmark="results/<study>/benchmarks/{dataset}/{partition}/{seed}/split.tsv",
    priority: estimated.priority("split")
    group:
        estimated.group("split")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=estimated.mem_mb("split"),
        runtime=estimated.runtime("split"),
    params:
        python=session.python,
        home=session.home,
    shell:
        "{params.python:q} {params.home:q}/scripts/split.py --settings {input.settings:q}"
        " --table {input.table:q} --split {output.split:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
