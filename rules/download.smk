rule download:
    """Fetch a data set from the first of its sources that delivers."""
    input:
        settings=session.settings("download"),
    output:
        raw="results/<study>/jobs/{dataset}/download.raw",
        origin="results/<study>/jobs/{dataset}/origin.json",
        receipt="results/<study>/jobs/{dataset}/download.done",
    log:
        text="results/<study>/logs/{dataset}/download.log",
        benchmark="results/<study>/benchmarks/{dataset}/download.tsv",
    priority: estimated.priority("download")
    localrule: True
    conda:
        "../envs/bakeoff.yaml"
    params:
        python=session.python,
        home=session.home,
    shell:
        "{params.python:q} {params.home:q}/scripts/download.py --settings {input.settings:q}"
        " --raw {output.raw:q} --origin {output.origin:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
