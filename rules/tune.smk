rule tune:
    """Score every candidate on the folds, and pick the winner."""
    input:
        unpack(session.inputs("tune")),
    output:
        **session.plan.outputs("tune"),
    log:
        **session.log("tune"),
    priority: session.priority("tune")
    group:
        session.group("tune")
    conda:
        "../envs/bakeoff.yaml"
    threads: session.threads("tune")
    resources:
        mem_mb=session.mem_mb("tune"),
        runtime=session.runtime("tune"),
        retries_left=session.retries_left(),
    params:
        launcher=session.launcher(),
        request=session.request("tune"),
    shell:
        "exec {params.launcher:q} {threads} {resources.retries_left} <<< {params.request:q}"
