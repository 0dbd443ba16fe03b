rule audit:
    """Look for leaks, measure each, and stop if the study leaves a question open."""
    input:
        settings=session.settings("audit"),
        table="results/<study>/jobs/{dataset}/table.parquet",
        summary="results/<study>/jobs/{dataset}/summary.json",
    output:
        audit="results/<study>/jobs/{dataset}/audit.json",
        receipt="results/<study>/jobs/{dataset}/audit.done",
    log:
        text="results/<study>/logs/{dataset}/audit.log",
        benchmark="results/<study>/benchmarks/{dataset}/audit.tsv",
    priority: estimated.priority("audit")
    group:
        estimated.group("audit")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=estimated.mem_mb("audit"),
        runtime=estimated.runtime("audit"),
    params:
        python=session.python,
        home=session.home,
    shell:
        "{params.python:q} {params.home:q}/scripts/audit.py --settings {input.settings:q}"
        " --table {input.table:q} --summary {input.summary:q} --audit {output.audit:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
