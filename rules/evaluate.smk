rule evaluate:
    """Refit the winner with its own library, and store its predictions."""
    input:
        unpack(session.inputs("evaluate")),
    output:
        **session.plan.outputs("evaluate"),
    log:
        **session.log("evaluate"),
    priority: session.priority("evaluate")
    group:
        session.group("evaluate")
    conda:
        "../envs/bakeoff.yaml"
    threads: session.threads("evaluate")
    resources:
        mem_mb=session.mem_mb("evaluate"),
        runtime=session.runtime("evaluate"),
        retries_left=session.retries_left(),
    params:
        launcher=session.launcher(),
        request=session.request("evaluate"),
    shell:
        "exec {params.launcher:q} {threads} {resources.retries_left} <<< {params.request:q}"
