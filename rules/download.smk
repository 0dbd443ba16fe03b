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
        launcher=session.launcher(),
        request=session.request("download"),
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
