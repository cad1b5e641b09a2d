"""The system of Gervasio et al., "Active Preference Learning for Personalized Calendar Scheduling
Assistance" (IUI 2005): the baseline that the default learner is measured against."""
