"""Plans, tasks and executors."""
