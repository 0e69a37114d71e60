"""Understand an LMS's gradebook file, or a plain roster: whose it is, and who is on each row."""

import re
from collections import Counter
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.roster import RosterRow, alias_kind
from autograder.integrations.lms_files.table import heading_key, id_in, read_table

# What each column may be called, best first: in English, German, French and Spanish.
HEADINGS = {
    "id": "SIS User ID|OrgDefinedId|Student ID|ID number|Student number|Student no|SID|User ID"
    "|Matrikelnummer|Teilnehmer-ID|ID-Nummer|Matricule|Numéro d'identification|Número de ID",
    "bare id": "ID|Identifier|Identifiant|Identificador",
    "canvas": "canvas_user_id|Canvas ID",
    "login": "Username|SIS Login ID|Login ID|Login|NetID"
    "|Benutzername|Anmeldename|Nom d'utilisateur|Nombre de usuario",
    "email": "Email|Email address|Mail|E-Mail-Adresse|Adresse de courriel|Dirección de correo",
    "name": "Full name|Name|Student name|Vollständiger Name|Nom complet|Nombre completo",
    "student": "Student",
    "first": "First name|Given name|Vorname|Prénom|Nombre",
    "last": "Last name|Surname|Family name|Nachname|Nom|Apellidos",
    "group": "Group|Group name|Team|Gruppe|Groupe|Grupo",
    "section": "Section",
    "status": "Status|Statut|Estado|Estatus",
    "scale": "Scale|Skala|Barème|Escala",
    "changeable": "Grade can be changed|Bewertung kann geändert werden"
    "|La note peut être modifiée|La calificación puede ser cambiada"
    "|La calificación puede cambiarse",
    "end": "End-of-Line Indicator",
    "grade": "Grade|Bewertung|Note|Calificación",
    "maximum": "Maximum grade|Bestwertung|Note maximale|Calificación máxima",
    "submitted": "Last modified (submission)|Zuletzt geändert (Abgabe)"
    "|Dernière modification (travail remis)|Última modificación (entrega)",
    "due": "Due date|Fälligkeitsdatum|Date de remise|Fecha de entrega",
    "graded": "Last modified (grade)|Zuletzt geändert (Bewertung)",
    "comment": "Feedback comments|Feedback als Kommentar|Feedback par commentaires"
    "|Comentarios de retroalimentación",
}
KEYS = {role: [*map(heading_key, names.split("|"))] for role, names in HEADINGS.items()}
# The columns that may say whose a row is in a sheet that staff typed, best first.
WHO_ROLES = "canvas", "id", "bare id", "login", "email", "student", "name"
WHO = ["person", *(key for role in WHO_ROLES for key in KEYS[role])]
# How each LMS heads a column of grades, and where in that it gives the title and the points.
GRADE_HEADINGS = {
    "canvas": re.compile(r"(?P<title>.*) \(\d+\)", re.DOTALL),
    "blackboard": re.compile(r"(?P<title>[^[]*)(\[[^\d\]]*(?P<points>[\d.,]*)[^]]*])?.*\|\d+"),
    "brightspace": re.compile(
        r"(?i)(?P<title>.*) Points Grade( <.*?MaxPoints:(?P<points>[\d.,]+).*)?"
    ),
}
# The ids that each LMS matches an uploaded row by, best first.
USER_IDS = {"canvas": ("canvas", "id", "login"), "blackboard": ("login", "id")}
NUMBER = re.compile(r"\d+(?:([.,])\d+)?")
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")


class LmsSheet:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.table = read_table(path, {key for keys in KEYS.values() for key in keys})
        found = [heading_key(heading) for heading in self.table.header]
        # The column of each role in HEADINGS that the file has.
        self.columns = {
            role: found.index(key)
            for role, keys in KEYS.items()
            for key in reversed(keys)
            if key in found
        }
        self.lms = self._recognise()
        bare_id = {"canvas": "canvas", "moodle": "moodle"}.get(self.lms, "id")
        self._default(bare_id, "bare id")
        self._default("name" if {"id", "canvas"} & self.columns.keys() else "id", "student")

    def _default(self, role: str, other: str) -> None:
        if other in self.columns:
            self.columns.setdefault(role, self.columns[other])

    def _recognise(self) -> str:
        """An LMS's name, or "plain"."""
        roles = self.columns.keys()
        if roles >= {"bare id", "grade"} and roles & {"maximum", "submitted", "graded"}:
            return "moodle"
        is_canvas = roles & {"student", "last"} and (self.graded_columns("canvas") or "id" in roles)
        if roles >= {"bare id", "section"} and is_canvas:
            return "canvas"
        if "end" in roles or self.graded_columns("brightspace"):
            return "brightspace"
        return "blackboard" if self.graded_columns("blackboard") else "plain"

    def graded_columns(self, lms: str) -> dict[int, re.Match[str]]:
        headings = enumerate(heading.strip()[:500] for heading in self.table.header)
        return {n: found for n, text in headings if (found := GRADE_HEADINGS[lms].fullmatch(text))}

    def cell(self, row: list[str], role: str) -> str:
        return row[self.columns[role]].strip() if role in self.columns else ""

    def name(self, row: list[str]) -> str:
        first, last = self.cell(row, "first"), self.cell(row, "last")
        return f"{last}, {first}" if first and last else self.cell(row, "name") or last or first

    def has_id(self, row: list[str]) -> bool:
        return any(self.cell(row, kind) for kind in ("canvas", "id", "login"))

    def user(self, student: RosterRow) -> str:
        """The id by which the LMS knows a row."""
        own = [kind for kind in student.ids if kind.startswith("moodle:")]
        kinds = [*own, *USER_IDS.get(self.lms, ()), *student.ids]
        return next(student.ids[kind] for kind in kinds if kind in student.ids)

    def students(self, assignment: str) -> dict[int, RosterRow]:
        """By row number. `assignment` is the one whose participants a Moodle worksheet lists."""
        if self.lms == "moodle" and not assignment:
            raise UserError(
                f"{self.path} is Moodle's worksheet for one assignment. Add --assignment."
            )
        listed = {}
        for number, row in self.table.rows.items():
            ids, name = self._ids(number, row, assignment), self.name(row)
            group = self.cell(row, "group") if "group" in self.columns else None
            # Canvas's rows with no id give points and posting rules.
            if self.lms == "canvas" and (not ids or name == "Student, Test"):
                continue
            if "end" in self.columns and self.cell(row, "end") != "#":
                raise UserError(
                    f"{self.path}, row {number}: it does not end in #, as each student's does. "
                    "Remove the row, or use the file as it was downloaded."
                )
            if not ids:
                raise UserError(
                    f"{self.path}, row {number}: {name or 'this row'} has no id, "
                    "username or email. Give one, or remove the row."
                )
            listed[number] = RosterRow(name, ids, group)
        seen = Counter(alias for student in listed.values() for alias in student.ids.items())
        if twice := [value for (_, value), times in seen.items() if times > 1]:
            raise UserError(f"{self.path}: {twice[0]} is on more than one row. Keep one of them.")
        if not listed:
            raise UserError(f"{self.path} lists no students. Save it with a row for each.")
        return listed

    def _ids(self, number: int, row: list[str], assignment: str) -> dict[str, str]:
        ids = {}
        for kind in ("id", "login", "email", "canvas", "moodle"):
            value = id_in(self.cell(row, kind))
            if ROUNDED_ID.fullmatch(value):
                raise UserError(
                    f"{self.path}, row {number}: a spreadsheet has rounded an id to {value}. "
                    "Use the file as it was downloaded."
                )
            if kind == "moodle":
                value = re.sub(r"\D", "", value)
            if value.upper() not in ("", "-", "N/A"):
                ids[alias_kind(kind, assignment)] = value
        return ids
