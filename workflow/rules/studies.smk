# A rule for each step of each kind of study. Each kind's config.py has their specifications.
for rule_spec in RULE_SPECS.values():
    name_pattern = rule_spec.output.removesuffix(".npz")

    rule:
        name:
            rule_spec.name
        input:
            create_input_getter(name_pattern),
        output:
            f"results/{rule_spec.output}",
            get_manifest_output(name_pattern),
        log:
            f"results/logs/{rule_spec.log}",
        wildcard_constraints:
            **build_wildcard_constraints(rule_spec),
        priority: rule_spec.priority
        group:
            "studies"
        conda:
            "../../envs/cosmotension.yaml"
        threads: 1
        resources:
            **create_resources(rule_spec.name),
        params:
            task=create_task_getter(name_pattern),
        script:
            "../scripts/run_step.py"
