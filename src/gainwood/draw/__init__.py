"""Pictures of a tree: SVG, with PNG and PDF made from it, DOT, Mermaid and TikZ.

tree ─▶ captions ─▶ cards ─▶ scene (placed by layout) ─▶ svg ─▶ images
           └▶ dot, mermaid, tikz
"""
