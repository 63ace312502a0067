"""A plain sheet: one column per problem, with the problem's id as its heading."""

from collections.abc import Collection

from bayes_sym.grading.course.columns import Role
from bayes_sym.grading.course.layout import Layout, Question


class PlainLayout(Layout):
    platform = "plain"
    has_question_order = False
    id_roles = (Role.ID, Role.EMAIL, Role.SIS_ID, Role.LOGIN, Role.STUDENT)

    def find_questions(self) -> list[Question]:
        return [Question(column, heading) for column, heading in enumerate(self.headings) if heading]

    def detect_roles(self, answer_columns: Collection[int]) -> dict[Role, int]:
        """Return the roles of the other columns. If none identifies a student, the first column does."""
        roles = self._find_roles(answer_columns)
        identity_roles = {*self.id_roles, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME}
        if identity_roles.isdisjoint(roles) and 0 not in answer_columns:
            roles[Role.STUDENT] = 0
        return roles
