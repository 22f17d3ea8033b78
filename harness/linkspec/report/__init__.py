"""Results, and the forms in which they reach people and programs."""
