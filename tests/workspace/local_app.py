"""A local app without its screens. Each step is a new visit after a restart."""

from core.workspace.access import OWNER
from core.workspace.visit import Visit
from core.workspace.workspace import Workspace


class App:
    def __init__(self, database):
        self.database = database

    def visit(self):
        return Visit(Workspace(database=self.database), OWNER)

    def upload(self, content, name="export.csv", answer=None, **options):
        """Returns the report, or the question that was left open."""
        intake = self.visit().intake
        intake.upload([(name, content.encode() if isinstance(content, str) else content)], **options)
        if answer is not None:
            [pending] = intake.preview().pending
            assert answer in [each.changes for each in pending.question.answers]
            intake.correct(pending.upload, answer)
        if waiting := intake.preview().pending:
            return waiting[0].question
        return intake.workspace.saved(OWNER).ledger.imports[-1].report

    def write(self, action, *arguments, **options):
        with self.visit().workspace.writing() as store:
            return getattr(store, action)(OWNER, *arguments, **options)

    def column(self, name):
        return self.visit().board().experiments.set_index("experiment")[name].to_dict()

    def id_of(self, name):
        return self.visit().ledger.named(name).id
