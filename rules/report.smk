rule report:
    """Render the tables, figures, report.html, paper.pdf and paper.docx."""
    input:
        settings=session.settings("report"),
        record="results/<study>/study.json",
        scores=multiext("results/<study>/", "runs.csv", "scores.csv", "baseline.csv", "timings.csv"),
        tables=session.upstream("report", "raw", "table"),
    output:
        html=report("results/<study>/report.html", category="Write-up"),
        pdf=report("results/<study>/paper.pdf", category="Write-up"),
        word="results/<study>/paper.docx",
        summary="results/<study>/summary.txt",
        tables=directory("results/<study>/tables"),
        figures=directory("results/<study>/figures"),
        receipt="results/<study>/jobs/report.done",
    log:
        text="results/<study>/logs/report.log",
        benchmark="results/<study>/benchmarks/report.tsv",
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=estimated.mem_mb("report"),
        runtime=estimated.runtime("report"),
    params:
        python=session.python,
        home=session.home,
    shell:
        "{params.python:q} {params.home:q}/scripts/report.py --settings {input.settings:q}"
        " --record {input.record:q} --html {output.html:q} --pdf {output.pdf:q}"
        " --summary {output.summary:q} --tables {output.tables:q} --figures {output.figures:q}"
        " --word {output.word:q}"
        " --receipt {output.receipt:q} --log {log.text:q} --benchmark {log.benchmark:q}"
