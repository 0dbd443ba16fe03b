rule audit:
    """Look for leaks and measure each."""
    input:
        unpack(session.inputs("audit")),
    output:
        **session.plan.outputs("audit"),
    log:
        **session.log("audit"),
    group:
        "data"
    conda:
        "../envs/bakeoff.yaml"
    priority: session.priority("audit")
    resources:
        mem_mb=session.mem_mb("audit"),
        runtime=session.runtime("audit"),
    params:
        spec=session.spec("audit"),
    script:
        "../scripts/audit.py"
