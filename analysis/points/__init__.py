"""Points: the specific things that reviewers say, each in any wording."""
