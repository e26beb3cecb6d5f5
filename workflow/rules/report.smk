for name in plan.studies:

    rule:
        name:
            f"present_{name}"
        input:
            create_input_getter(f"studies/{name}"),
        output:
            [flag_for_report(name, file) for file in tasks.get_contents(name).files],
            get_manifest_output(f"studies/{name}"),
        log:
            f"results/logs/studies/{name}/present.log",
        # The longest first, so that the cores end together.
        priority: len(tasks.get_contents(name).figures)
        group:
            "studies"
        conda:
            "../../envs/cosmotension.yaml"
        threads: 1
        resources:
            **create_resources("present"),
        params:
            task=create_task_getter(f"studies/{name}"),
        script:
            "../scripts/present_study.py"


rule write_front_page:
    input:
        [f"results/studies/{name}/summary.json" for name in plan.default_studies],
    output:
        "results/index.html",
    log:
        "results/logs/front_page.log",
    localrule: True
    conda:
        "../../envs/cosmotension.yaml"
    script:
        "../scripts/write_front_page.py"
