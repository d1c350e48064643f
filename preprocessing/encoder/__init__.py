"""Reading with a sentence encoder beside the rules. Torch is imported only when text is first encoded."""
