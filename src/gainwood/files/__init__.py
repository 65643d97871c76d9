"""Reading tables from files as people save them, and writing tables back.

    source ─▶ a reader for each format ─▶ FileCells ─▶ columns  (infer types)
    (layout finds the header, and body the data)      └▶ matching (by a model's schema)

`reading` and `writing` are the ways in; `chunks` and `streaming` do the same a part at a time.
`options` and `phrases` do not import polars, so the command line can use them before it starts.
"""
