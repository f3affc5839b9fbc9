"""Who can still mate with the other's help (rule 13). docs/dead-positions.md gives the argument for soundness."""
