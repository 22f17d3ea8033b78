"""The text of `linkspec explain`, which follows one case from its sources to its run."""
