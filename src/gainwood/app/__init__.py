"""`gainwood app`: the report's page with editing switched on, served to this machine alone.

    browser ─▶ guard ─▶ server ─▶ session ─▶ workbench ─▶ editor
                          └▶ screens   └▶ store

A `session` has one table and the `choices` made about it. Its `workbench` has the tree, the rows
to edit it on and those set aside. `store` keeps both on disk, so that nothing is lost.
"""
