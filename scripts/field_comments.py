"""A Griffe extension for the manual's reference. It lists a class's fields, each with the comment that follows it."""

import re

import griffe


class FieldComments(griffe.Extension):
    def on_class_members(self, *, cls, **_):
        fields = [each for each in cls.attributes.values() if not each.docstring and "property" not in each.labels]
        text = cls.docstring.value if cls.docstring else f"The fields of `{cls.name}`."
        declared = [each for each in fields if each.annotation and not each.name.startswith("_")]
        if declared and not re.search(r"^(Parameters|Attributes)\n---", text, re.MULTILINE):
            entries = "".join(f"{each.name} : {each.annotation}\n    {comment(each)}\n" for each in declared)
            cls.docstring = griffe.Docstring(f"{text}\n\nAttributes\n----------\n{entries}", parent=cls)


def comment(field):
    return field.lines[-1].partition("  # ")[2]
