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
        launcher=session.launcher(),
        request=session.request("prepare"),
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
