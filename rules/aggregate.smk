rule aggregate:
    """Score all predictions into runs.csv."""
    input:
        unpack(session.inputs("aggregate")),
    output:
        runs=report(f"{session.folder}/runs.csv", category="Results"),
        scores=f"{session.folder}/scores.csv",
        baseline=f"{session.folder}/baseline.csv",
        timings=f"{session.folder}/timings.csv",
        record=f"{session.folder}/study.json",
        stamp=session.plan.aggregate.outputs["stamp"],
    log:
        **session.log("aggregate"),
    group:
        "summary"
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=session.mem_mb("aggregate"),
        runtime=session.runtime("aggregate"),
    params:
        spec=session.spec("aggregate"),
    script:
        "../scripts/aggregate.py"
