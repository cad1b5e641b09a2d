"""The whole loop on a throwaway Radicale with a generated calendar."""
