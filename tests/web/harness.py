"""A real server on loopback, in this process, and clients that use it as people do."""

import functools
import html
import re
import ssl
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from joserfc.jwk import RSAKey
from msgspec.structs import replace

from autograder.actions.links import Visitor, make_links
from autograder.course.layout import Course
from autograder.demo.notebooks import as_bytes
from autograder.errors import CourseError
from autograder.gradebook.accounts import open_accounts
from autograder.gradebook.differences import differences
from autograder.gradebook.openings import set_opening
from autograder.gradebook.roster import Roster, RosterRow, enrol
from autograder.grading.pool import Pool
from autograder.integrations.lti.delivery import deliver_next
from autograder.integrations.lti.services import Services
from autograder.web import app
from autograder.web.site import Site
from tests.desk import StandIn, work
from tests.integrations.lti.stand_ins import TEACHER
from tests.support import COURSE, LOGISTIC, solved

ASSIGNMENT, CLASS = "/assignments/logistic", "/staff/assignments/logistic"
HW = "/staff/assignments/hw"
RIGHT = as_bytes(solved())
WRONG = as_bytes(solved(predict="def predict(*_): return None"))
ONE_SLIP = as_bytes(
    solved(
        predict="""
        def predict(X, w, b, threshold=0.5):
            p = sigmoid(X @ w + b + 1)
            return (p >= threshold).astype(int)
        """
    )
)
WRONG_SCORE = LOGISTIC.max_score - LOGISTIC.points["predict"]
on_both_databases = pytest.mark.parametrize("book", ["sqlite", "postgresql"], indirect=True)
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
tool_key = functools.cache(lambda: RSAKey.generate_key(2048).as_pem(private=True))
shared_app = functools.cache(app.create_app)
local_client = functools.partial(httpx.Client, verify=TLS)


@functools.cache
def parsed_key():
    return RSAKey.import_key(tool_key(), {"alg": "RS256", "use": "sig"})


def hours_from_now(hours):
    return datetime.now(UTC) + timedelta(hours=hours)


def due(hours, key="due"):
    return f"{key}: {hours_from_now(hours).isoformat(timespec='seconds')}"


def course_with(course_settings=None, **settings):
    assignments = {"logistic": replace(LOGISTIC.settings, **settings)}
    changed = replace(COURSE.settings, assignments=assignments, **course_settings or {})
    return Course(COURSE.root, changed)


def eventually(check):
    deadline = time.monotonic() + 60
    while not (outcome := check()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.02)
    return outcome


def words(response):
    """What a person reads on the page."""
    body = response.text.partition("<main>")[2]
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</(t[dh]|dt)>", " ", body))).split()
    )


def field(response, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', response.text)[1])


def secret(response):
    return re.search(r'id="secret">([^<]*)', response.text)[1]


class SharedPool(Pool):
    """Real workers that outlive one server, and grade the same bytes once."""

    jobs = 1

    def __init__(self, pool):
        self.pool, self.graded, self.pause = pool, {}, threading.Lock()

    def submit(self, assignment, submission):
        with self.pause:
            if submission.files not in self.graded:
                self.graded[submission.files] = self.pool.submit(assignment, submission).result()
        done = Future()
        done.set_result(replace(self.graded[submission.files], student=submission.student))
        return done

    def warm(self, assignments):
        pass

    def close(self):
        pass


class AtOnce(StandIn):
    """The stand-in engine. Checks that are no JSON fail its proof."""

    jobs = 1

    def warm(self, assignments):
        for assignment in self.course.assignments(list(assignments)):
            if not assignment.hidden_checks.read_text().startswith("{"):
                raise CourseError(f"{assignment.hidden_checks}: the solution fails a check.")

    def submit(self, assignment, submission):
        done = Future()
        done.set_result(self.result(self.course.assignment(assignment), submission))
        return done


class Given:
    """Workers that are a pool which is there already, or whatever a function makes."""

    unconfined = False

    def __init__(self, pool):
        self.start = lambda course, private, first="": pool(course) if callable(pool) else pool


class Client(httpx.Client):
    def __init__(self, url):
        hooks = {"response": [self._keep_cookies]}
        super().__init__(
            base_url=url,
            follow_redirects=True,
            trust_env=False,
            verify=TLS,
            timeout=60,
            event_hooks=hooks,
        )

    def _keep_cookies(self, _):
        """Browsers count loopback as secure, and Python's cookie jar does not."""
        for cookie in self.cookies.jar:
            cookie.secure = False

    def upload(self, data=RIGHT, name="logistic.ipynb", **options):
        return self.post(f"{ASSIGNMENT}/attempts", files={"file": (name, data)}, **options)

    def hand_in(self, data=RIGHT, name="logistic.ipynb"):
        """The attempt's page, once it is graded."""
        return self.finished(self.upload(data, name).raise_for_status())

    def begin_login(self, lms):
        login = {"iss": lms.issuer, "client_id": lms.client_id, "login_hint": "hint"}
        onward = self.post("/lti/login", data=login, follow_redirects=False)
        return httpx.URL(onward.headers["location"]).params

    def launch(self, lms, *who, **changes):
        asked = self.begin_login(lms)
        token = lms.id_token(asked["nonce"], *who, **changes)
        return self.post("/lti/launch", data={"id_token": token, "state": asked["state"]})

    def send_form(self, page, button, flip=(), file=None, **typed):
        """Send the form that has this button, with the boxes whose labels hold `flip` toggled."""
        forms = re.findall(r"(?s)<form.*?</form>", page.text)
        form, pressed = next(
            (each, found[1])
            for each in forms
            if (found := re.search(f"<button([^>]*)>{re.escape(button)}", each))
        )
        inputs = re.findall(r'<input (?:type="hidden" )?name="(.*?)"[^>]*?value="(.*?)"', form)
        fields = inputs + re.findall(r'name="(.*?)" value="(.*?)"', pressed)
        for name, checked, label in re.findall(
            r'(?s)"checkbox" name="(.*?)"(.*?)>(.*?)</label', form
        ):
            if ("checked" in checked) != any(text in label for text in flip):
                fields.append((name, "on"))
        action = re.search(r'action="(.*?)"', pressed) or re.search(r'action="(.*?)"', form)
        data = {html.unescape(name): html.unescape(value) for name, value in fields} | typed
        return self.post(html.unescape(action[1]), data=data, files=file and {"file": file})

    def press(self, *form, **typed):
        return self.send_form(*form, **typed).raise_for_status()

    def follow(self, page, link):
        address = re.search(f'<a [^>]*?href="([^"]*)"[^>]*>{re.escape(link)}', page.text)[1]
        return self.get(html.unescape(address)).raise_for_status()

    def finished(self, page):
        """The page, once what it waits for is graded."""
        while 'id="grading"' in page.text:
            time.sleep(0.02)
            page = self.get(page.url)
        return page

    def states(self, assignment="hw", **scores):
        """Hand in work for the stand-in engine."""
        file = {"file": ("a.json", work(**scores))}
        return self.post(f"/assignments/{assignment}/attempts", files=file)

    def preview_class_list(self):
        return self.press(self.get("/staff/lms"), "Fetch the class list")

    def take_class_list(self, flip=()):
        return self.press(self.preview_class_list(), "Update the roster", flip)

    def undelivered(self):
        return words(self.get("/staff/undelivered"))

    def decide(self, student, seen=None, assignment="logistic", **form):
        address = f"/staff/assignments/{assignment}/student?student={student}"
        return self.post(
            address, data=form | {"version": field(seen or self.get(address), "version")}
        )

    def mark(self, **form):
        page = self.get(f"{CLASS}/marking")
        return self.post(page.url, data={"replaces": field(page, "replaces")} | form)


class Server:
    def __init__(self, site, stack):
        self.site, self.book, self.url, self._stack = site, site.book, site.url, stack

    def client(self):
        return self._stack.enter_context(closing(Client(self.url)))

    def link(self, *visitor, is_instructor=True):
        holder = Visitor(*visitor, is_instructor=is_instructor and visitor[0] == "staff")
        with self.book.writing() as db:
            return make_links(db, self.url, [holder])[0]

    def _signed_in(self, *visitor, **role):
        client = self.client()
        assert client.get(self.link(*visitor, **role), follow_redirects=False).status_code == 303
        return client

    def staff(self, name="ta"):
        """An instructor."""
        return self._signed_in("staff", name)

    def ta(self, name="assistant"):
        return self._signed_in("staff", name, is_instructor=False)

    def student(self, id="s1", name="", group=None):
        name = name or f"Student {id}"
        with self.book.writing() as db:
            enrol(db, [RosterRow(name, {"id": id}, group)])
            open_accounts(db)
        return self._signed_in("student", name, id)

    def connect(self, lms, *courses):
        """Register the LMS by hand, connect its courses, and return the staff who did."""
        staff = self.staff()
        lms.tool_keys = staff.get("/lti/jwks").json()
        staff.post("/staff/lms/platforms", data=lms.settings)
        for course in courses or ["c1"]:
            code = secret(self.client().launch(lms, "t1", [TEACHER], course=course))
            staff.press(staff.post("/staff/lms/courses", data={"code": code}), "Connect this")
        return staff

    def launched(self, lms, *who, **changes):
        browser = self.client()
        browser.launch(lms, *who, **changes).raise_for_status()
        return browser

    def differences(self):
        """As `autograder status` lists them."""
        with self.book.reading() as db:
            return [each.what for each in differences(db, self.site.course)]

    def roster(self):
        with self.book.reading() as db:
            return sorted(person.name for person in Roster(db).active.values())

    def add_to_roster(self, *rows):
        with self.book.writing() as db:
            return enrol(db, rows)

    def follow(self):
        """As the server does each second."""
        self.site.versions.follow()
        self.site.queue.wake()

    def send(self, hours_later=0):
        """As a newly started server would, that much later."""
        eventually(lambda: not self.site.queue.backlog)
        self.site.classroom.publish()
        now, services = hours_from_now(hours_later), Services(self.site.tool)
        while deliver_next(self.book, services, now):
            pass


@contextmanager
def running(course, book, pool, opened=True, url=None):
    (book.folder / "lti-key.pem").write_bytes(tool_key())
    with app.listen("127.0.0.1", 0) as listener, ExitStack() as clients:
        own = f"http://127.0.0.1:{listener.getsockname()[1]}"
        site = Site(course, book, Given(pool), url(own) if url else own)
        with book.writing() as db:
            for name in course.settings.assignments if opened else ():
                set_opening(db, name, True, "a test")
        server = app.create_server(shared_app(), site)
        thread = threading.Thread(target=server.run, args=[[listener]])
        with site.working():
            thread.start()
            try:
                yield Server(site, clients)
            finally:
                server.should_exit = True
                thread.join()
