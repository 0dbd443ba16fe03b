rule prepare:
    """Type the columns, read the target and draw the stratified sample."""
    input:
        unpack(session.inputs("prepare")),
    output:
        **session.plan.outputs("prepare"),
    log:
        **session.log("prepare"),
    priority: session.priority("prepare")
    group:
        session.group("prepare")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=session.mem_mb("prepare"),
        runtime=session.runtime("prepare"),
    params:
        spec=session.spec("prepare"),
    script:
        "../scripts/prepare.py"
