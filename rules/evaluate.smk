rule evaluate:
    """Refit the winner with its own library, and store its predictions."""
    input:
        unpack(directives.inputs("evaluate")),
    output:
        **directives.outputs("evaluate"),
    log:
        **directives.log("evaluate"),
    priority: directives.priority("evaluate")
    group:
        directives.group("evaluate")
    conda:
        "../envs/bakeoff.yaml"
    threads: directives.threads("evaluate")
    resources:
        mem_mb=directives.mem_mb("evaluate"),
        runtime=directives.runtime("evaluate"),
        retries_left=directives.retries_left(),
    params:
        launcher=directives.launcher(),
        request=directives.request("evaluate"),
    shell:
        "exec {params.launcher:q} {threads} {resources.retries_left} <<< {params.request:q}"
