rule audit:
    """Look for leaks and measure each."""
    input:
        unpack(session.inputs("audit")),
    output:
        **session.plan.outputs("audit"),
    log:
        **session.log("audit"),
    priority: session.priority("audit")
    group:
        session.group("audit")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=session.mem_mb("audit"),
        runtime=session.runtime("audit"),
    params:
        launcher=session.launcher(),
        request=session.request("audit"),
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
