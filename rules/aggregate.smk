rule aggregate:
    """Score all predictions into runs.csv. Its settings list the inputs, which are many."""
    input:
        settings=session.settings("aggregate"),
        data=session.upstream("aggregate", "audit", "shift"),
        tuples=session.upstream("aggregate", "predictions", "result"),
    output:
        runs=report("results/<study>/runs.csv", category="Results"),
        scores="results/<study>/scores.csv",
        baseline="results/<study>/baseline.csv",
        timings="results/<study>/timings.csv",
        record="results/<study>/study.json",
        receipt="results/<study>/jobs/aggregate.done",
    log:
        text="results/<study>/logs/aggregate.log",
        benchmark="results/<study>/benchmarks/aggregate.tsv",
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=estimated.mem_mb("aggregate"),
        runtime=estimated.runtime("aggregate"),
    params:
        python=session.python,
        home=session.home,
    shell:
        "{params.python:q} {params.home:q}/scripts/aggregate.py --settings {input.settings:q}"
        " --runs {output.runs:q} --scores {output.scores:q} --baseline {output.baseline:q}"
        " --timings {output.timings:q} --record {output.record:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
