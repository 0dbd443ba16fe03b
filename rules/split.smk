rule split:
    """Choose the training, validation and test rows."""
    input:
        unpack(directives.inputs("split")),
    output:
        **directives.outputs("split"),
    log:
        **directives.log("split"),
    priority: directives.priority("split")
    group:
        directives.group("split")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=directives.mem_mb("split"),
        runtime=directives.runtime("split"),
    params:
        launcher=directives.launcher(),
        request=directives.request("split"),
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
