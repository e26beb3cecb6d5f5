# Each study, and each list of them under `targets`, is a target by its name.
keys_by_name = {}
for section in ("studies", "targets"):
    for name in getattr(plan.config, section):
        config_key = f"config.{section}.{name}"
        if facade.has_rule(name):
            sys.exit(f"Error: {config_key}: a rule of the workflow has that name. Choose another.")
        # Some file systems ignore case.
        if (first_key := keys_by_name.setdefault(name.lower(), config_key)) != config_key:
            sys.exit(f"Error: {first_key} and {config_key} have the same name. Rename one.")

for target, names in plan.targets.items():

    rule:
        name:
            target
        input:
            [list_study_files(name) for name in names],
