"""From a posterior to findings, tables and a report."""
