rule prepare:
    """Type the columns, read the target and draw the stratified sample."""
    input:
        unpack(directives.inputs("prepare")),
    output:
        **directives.outputs("prepare"),
    log:
        **directives.log("prepare"),
    priority: directives.priority("prepare")
    group:
        directives.group("prepare")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=directives.mem_mb("prepare"),
        runtime=directives.runtime("prepare"),
    params:
        launcher=directives.launcher(),
        request=directives.request("prepare"),
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
