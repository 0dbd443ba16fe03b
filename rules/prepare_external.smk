rule prepare_external:
    """Read a test table as the training table was, and leave out the rows that they share."""
    input:
        settings=session.settings("prepare_external"),
        raw=session.upstream("prepare_external", "raw"),
        origin=session.upstream("prepare_external", "origin"),
        table="results/<study>/jobs/{dataset}/table.parquet",
    output:
        external="results/<study>/jobs/{dataset}/{test}/external.parquet",
        shift="results/<study>/jobs/{dataset}/{test}/shift.json",
        receipt="results/<study>/jobs/{dataset}/{test}/prepare_external.done",
    log:
        text="results/<study>/logs/{dataset}/{test}/prepare_external.log",
        benchmark="results/<study>/benchmarks/{dataset}/{test}/prepare_external.tsv",
    priority: estimated.priority("prepare_external")
    group:
        estimated.group("prepare_external")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=estimated.mem_mb("prepare_external"),
        runtime=estimated.runtime("prepare_external"),
    params:
        python=session.python,
        home=session.home,
    shell:
        "{params.python:q} {params.home:q}/scripts/prepare_external.py --settings {input.settings:q}"
        " --raw {input.raw:q} --origin {input.origin:q} --table {input.table:q}"
        " --external {output.external:q} --shift {output.shift:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
