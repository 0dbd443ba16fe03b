rule aggregate:
    """Score all predictions into runs.csv."""
    input:
        unpack(directives.inputs("aggregate")),
    output:
        runs=report(f"{session.folder}/runs.csv", category="Results"),
        scores=f"{session.folder}/scores.csv",
        baseline=f"{session.folder}/baseline.csv",
        timings=f"{session.folder}/timings.csv",
        record=f"{session.folder}/study.json",
    log:
        **directives.log("aggregate"),
        # Says which study the outputs are of. As an output, its changing name would cost them
        # their metadata, and with it the comparison of `key`.
        stamp=session.plan.aggregate.outputs["stamp"],
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=directives.mem_mb("aggregate"),
        runtime=directives.runtime("aggregate"),
    params:
        launcher=directives.launcher(),
        request=directives.request("aggregate"),
        key=session.plan.aggregate.wildcards["key"],  # for whoever asks for one output by name
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
