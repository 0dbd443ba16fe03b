rule audit:
    """Look for leaks and measure each."""
    input:
        unpack(directives.inputs("audit")),
    output:
        **directives.outputs("audit"),
    log:
        **directives.log("audit"),
    priority: directives.priority("audit")
    group:
        directives.group("audit")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=directives.mem_mb("audit"),
        runtime=directives.runtime("audit"),
    params:
        launcher=directives.launcher(),
        request=directives.request("audit"),
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
