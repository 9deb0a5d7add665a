"""The English words and phrases that exclude one another."""

from slm_core.language.claims import lexicon

# A scale's values, of which a thing has one at a time, are parted by "|".
_OF_THINGS = {
    "health": """up, working, works, fixed, repaired, restored, resolved, passing, stable, healthy,
        fine | down, broken, failing, crashing, leaking, flaky, offline""",
    "switch": "on, enabled, activated | off, disabled, deactivated",
    "access": "public, open source | private, internal",
    "doors": "open, opened, reopened | closed, shut",
    "decision": """pending, waiting, awaiting, processing, under review
        | approved, accepted, granted, came through, went through, confirmed
        | rejected, denied, refused, declined, turned down""",
    "validity": "expired | renewed, valid",
    "whereabouts": "lost, missing | found, turned up",
    "tenure": "rent, lease | own, bought",
    "shift": "night | day",
    "hour": "morning, before work | afternoon | evening, after work | night",
    "presence": """remote, remotely, from home, online, virtual | hybrid
        | in office, from office, in person, in-person, onsite, on-site, on site""",
    "hours": "full-time, full time | part-time, part time",
    "contract": "freelance, contractor, temp, temporary, intern | permanent, in-house",
    "price": "free, trial | basic, starter | paid, premium, pro, enterprise",
    "seniority": "intern, trainee, apprentice | junior | senior | principal",
    "skill": "beginner, novice | intermediate | advanced, fluent",
    "stage": "draft, alpha | beta | is live, went live, launched",
    "length": "short, shorter, brief, concise, terse | long, longer, detailed, thorough, verbose",
    "tone": "formal, professional | casual, informal",
    "shade": "dark | light",
    "method": "manual, manually, by hand | automatic, automatically, automated",
    "need": "optional | mandatory, required, compulsory",
    "fuel": "gas | petrol | diesel | electric, induction",
    "season": "spring | summer | autumn | winter",
    "transport": "drive, driving, by car | cycle, cycling, bike | walk | bus | train | tram",
    "colour": " | ".join(sorted(lexicon.COLOURS - {"gray"})),
}
# To switch to one of these is to leave another, whether or not that is named.
_OF_TOOLS = {
    "units": "metric, celsius | imperial, fahrenheit",
    "indent": "tabs | spaces",
    "system": "windows | macos, mac, macbook | linux, ubuntu, debian, fedora",
    "phone": "iphone | android, pixel, samsung",
    "browser": "chrome | firefox | safari",
    "editor": "vim, neovim | emacs | vscode, vs code | zed | intellij, pycharm | sublime",
    "database": "postgres, postgresql | mysql, mariadb | sqlite | mongodb, mongo | dynamodb",
    "host": "aws | azure | gcp, google cloud | heroku | vercel | netlify | digitalocean | hetzner",
    "forge": "github | gitlab | bitbucket",
    "builds": "jenkins | circleci | travis | buildkite | github actions | gitlab ci",
    "frontend": "react | vue | angular | svelte",
    "backend": "django | flask | fastapi | rails",
    "packages": "npm | yarn | pnpm",
    "tickets": "jira | trello | asana",
    "notes": "notion | obsidian | evernote | onenote",
    "music": "spotify | apple music | tidal",
}
_HIRED = "got hired, got job, got new job, started new job, landed job, found job"
# These need no thing in common, as they are said of a person, with or right after the verb.
_OF_PEOPLE = {
    "partner": """single, split up, got divorced | dating, in relationship, have girlfriend,
        have boyfriend, got girlfriend, got boyfriend, engaged, married""",
    "wedding": "engaged | married",
    "birth": "pregnant, expecting baby | gave birth, had baby, had baby boy, had baby girl",
    "work": f"""unemployed, between jobs, out of work, retired, resigned, fired, sacked, laid off,
        made redundant, lost job, quit job, left job, left company, left firm
        | work at, work as, teach at, teaches at, employed, {_HIRED}""",
    "job hunt": f"job hunting, looking for job, looking for work | {_HIRED}",
    "care": "in hospital | discharged, out of hospital, home from hospital",
    "diet": "vegan | vegetarian, veggie | pescatarian | eat meat, eat chicken",
    "household": """flatmate, roommate, housemate, lodger, live with, stay with
        | moved out, got own place, live alone""",
}
SCALES = _OF_THINGS | _OF_TOOLS | _OF_PEOPLE
TOOLS = frozenset(_OF_TOOLS)
PERSONAL = frozenset(_OF_PEOPLE)
MUTUAL = frozenset({"partner", "wedding", "household"})
"""Those on which news of either of two people counts."""
