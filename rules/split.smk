rule split:
    """Choose the training, validation and test rows."""
    input:
        unpack(session.inputs("split")),
    output:
        **session.plan.outputs("split"),
    log:
        **session.log("split"),
    priority: session.priority("split")
    group:
        session.group("split")
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=session.mem_mb("split"),
        runtime=session.runtime("split"),
    params:
        launcher=session.launcher(),
        request=session.request("split"),
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
