rule tune:
    """Score every candidate on the folds, and pick the winner."""
    input:
        unpack(directives.inputs("tune")),
    output:
        **directives.outputs("tune"),
    log:
        **directives.log("tune"),
    priority: directives.priority("tune")
    group:
        directives.group("tune")
    conda:
        "../envs/bakeoff.yaml"
    threads: directives.threads("tune")
    resources:
        mem_mb=directives.mem_mb("tune"),
        runtime=directives.runtime("tune"),
        retries_left=directives.retries_left(),
    params:
        launcher=directives.launcher(),
        request=directives.request("tune"),
    shell:
        "exec {params.launcher:q} {threads} {resources.retries_left} <<< {params.request:q}"
