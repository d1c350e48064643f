"""The topicmood command."""
