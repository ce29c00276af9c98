"""Pictures of the learner's own objects: HTML or SVG, with no JavaScript, and text as a fallback."""
