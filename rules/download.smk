rule download:
    """Fetch a data set from the first of its sources that delivers."""
    output:
        **session.plan.outputs("download"),
    log:
        **session.log("download"),
    priority: session.priority("download")
    localrule: True
    conda:
        "../envs/bakeoff.yaml"
    params:
        spec=session.spec("download"),
    script:
        "../scripts/download.py"
