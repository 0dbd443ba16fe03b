rule download:
    """Fetch a data set from the first of its sources that delivers."""
    output:
        **directives.outputs("download"),
    log:
        **directives.log("download"),
    priority: directives.priority("download")
    localrule: True
    conda:
        "../envs/bakeoff.yaml"
    params:
        launcher=directives.launcher(),
        request=directives.request("download"),
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
