rule prepare:
    """Type the columns, read the target and draw the stratified sample."""
    input:
        settings=session.settings("prepare"),
        raw=session.upstream("prepare", "raw"),
        origin=session.upstream("prepare", "origin"),
    output:
        table="results/<study>/jobs/{dataset}/table.parquet",
        unsampled="results/<study>/jobs/{dataset}/unsampled.parquet",
        summary="results/<study>/jobs/{dataset}/summary.json",
        receipt="results/<study>/jobs/{dataset}/prepare.done",
    log:
        text="results/<study>/logs/{dataset}/prepare.log",
        benchmark="results/<study>/benchmarks/{dataset}/prepare.tsv",
    priority: estimated.priority("prepare")
    group:
        estimated.group("prepare")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=estimated.mem_mb("prepare"),
        runtime=estimated.runtime("prepare"),
    params:
        python=session.python,
        home=session.home,
    shell:
        "{params.python:q} {params.home:q}/scripts/prepare.py --settings {input.settings:q}"
        " --raw {input.raw:q} --origin {input.origin:q} --table {output.table:q}"
        " --unsampled {output.unsampled:q} --summary {output.summary:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
