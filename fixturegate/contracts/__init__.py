"""Contracts: scorers in tiers, the audit, exports."""
