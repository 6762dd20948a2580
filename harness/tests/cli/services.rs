//! Several services, and lock-step for what is not HTTP.

use serde_json::Value as Json;

use crate::support::{BAD_INPUT, ENVIRONMENT, FAILED, PASSED, Project, Ran, peer};

const JOIN: &str = r#"
- wait-serial: 'talk: ready'
- write-serial: "wifi join dhcp Wokwi-GUEST\n"
- wait-serial: done
"#;

fn service(name: &str, arguments: &str) -> String {
    let own = "port={port} db={database} start={start-time}";
    format!(
        "[shakedown.services.{name}]\ncommand = {}\nhosts = ['{name}.test:70']\n\
         database = '{{dir}}/words.db'\n",
        peer::command(format!("{own} {arguments}").trim())
    )
}

/// `front` passes each word on to `store`, which comes first in the file but not in the alphabet.
fn project() -> Project {
    let services = service("store", "") + &service("front", "next={port.store}");
    Project::bare("talk").configured(&services)
}

fn ask(command: &str, reply: &str) -> String {
    format!("- write-serial: \"{command}\\n\"\n- {{ wait-serial: '{reply}', timeout: 2s }}\n")
}

fn run_as_json(project: &Project, steps: &str) -> Ran {
    project.scenario("test", &format!("{JOIN}{steps}"));
    project.shakedown("run scenarios/test.yaml --format json")
}

fn was_paced(ran: &Ran) -> bool {
    ran.events("scenario-finished")[0]["paced"]
        .as_bool()
        .unwrap()
}

#[test]
fn any_protocol_through_two_services_takes_the_same_virtual_time_in_every_run() {
    let steps = [
        ask("tcp front.test 70 hello", "reply HELLO!"),
        ask("udp store.test 70 quick", "reply QUICK"),
        "- expect-sql: { service: front, query: select * from words, rows: [[hello]] }\n".into(),
        "- delay: 1h\n- server: { kill: front }\n".into(),
        ask("tcp front.test 70 again", "failed: ConnectionReset"),
        ask("tcp store.test 70 still", "reply STILL"),
        "- server: { start: front }\n".into(),
        ask("tcp front.test 70 again", "reply AGAIN!"),
        "- expect-sql: { service: front, query: select count(*) from words, rows: [[2]] }".into(),
    ];
    let project = project();
    let [first, second] = [(); 2].map(|()| {
        let ran = run_as_json(&project, &steps.concat()).exits(PASSED);
        assert!(!was_paced(&ran));
        let mut events = ran.all_events();
        (events.iter_mut()).for_each(|event| drop(event.get_mut("wall_ms").map(Json::take)));
        events
    });
    assert_eq!(first, second);
}

#[test]
fn a_further_port_has_its_own_addresses() {
    let table = service("store", "also={port.side}") + "ports.side = ['store.test:71']";
    let steps = [
        ask("tcp store.test 71 one", "reply also-ONE"),
        ask("tcp store.test 70 two", "reply TWO"),
    ];
    let project = Project::bare("talk").configured(&table);
    assert!(!was_paced(
        &run_as_json(&project, &steps.concat()).exits(PASSED)
    ));
}

#[test]
fn a_fault_that_names_a_service_spares_the_others() {
    let steps = [
        "- network: { service: front, resets: 1 }\n".into(),
        ask("tcp store.test 70 spared", "reply SPARED"),
        ask("tcp front.test 70 reset", "failed: ConnectionReset"),
        ask("tcp front.test 70 next", "reply NEXT!"),
    ];
    run_as_json(&project(), &steps.concat()).exits(PASSED);
}

#[test]
fn what_a_service_does_on_its_own_timer_arrives_and_marks_the_run() {
    let (project, steps) = (project(), ask("tcp store.test 70 later", "reply at-last"));
    assert!(was_paced(&run_as_json(&project, &steps).exits(PASSED)));
    let project = project.configured("paced = true");
    let steps =
        "- write-serial: \"tcp store.test 70 later\\n\"\n- delay: 2s\n- expect-no-serial: at-last";
    let ran = run_as_json(&project, steps).exits(FAILED);
    assert!(was_paced(&ran.says("the console printed")));
}

#[test]
fn a_service_that_dies_or_stays_busy_is_named_with_its_output() {
    let project =
        Project::bare("talk").configured(&(service("store", "") + "reply-timeout = '1s'"));
    let tell = |word| {
        project.run(&format!(
            "{JOIN}{}",
            ask(&format!("tcp store.test 70 {word}"), "reply")
        ))
    };
    (tell("exit").exits(ENVIRONMENT))
        .says("the service `store` ended by itself (exit status: 9)")
        .says("told to go");
    (tell("spin").exits(ENVIRONMENT))
        .says("the service `store` was still busy after 1s")
        .says("going round");
}

#[test]
fn the_start_time_is_the_scenarios_or_else_the_projects() {
    let table = "[shakedown]\nstart-time = 2027-03-28T02:30:00+02:00\n";
    let project = Project::bare("talk").configured(&(table.to_owned() + &service("store", "")));
    for (head, seconds) in [
        ("", 1_806_193_800),
        ("start-time: 2038-01-19T03:14:08Z\n", 1_u64 << 31),
    ] {
        let steps = [
            JOIN,
            &ask("tcp store.test 70 date", &format!("reply {seconds}")),
            "- delay: 100s\n- write-serial: \"time clock.example\\n\"\n",
            "- wait-serial: { regex: 'time (\\d+)', save: now }\n",
            &format!("- expect-value: 100 <= ${{now}} - {seconds} < 105"),
        ];
        project
            .run(&format!("{head}steps:{}", steps.concat()))
            .exits(PASSED);
    }
    (project
        .run("start-time: 1969-12-31T23:59:59Z\nsteps: [delay: 1s]")
        .exits(BAD_INPUT))
    .says("the year must be from 1970 to 2099");
}

#[test]
fn a_command_reaches_a_service_and_the_board_in_lock_step() {
    let commands = [
        ("seed", "call={port.store} say=7"),
        ("shout", "call={forward.7} say=quiet"),
        ("knock", "call={forward.8} say=anyone"),
        ("dawdle", "call={port.store} say=later"),
    ];
    let commands = commands.map(|(name, words)| format!("{name} = {}\n", peer::command(words)));
    let project = project().configured(&format!("[shakedown.commands]\n{}", commands.concat()));
    let steps = "\
- run: seed
- expect-sql: { service: store, query: select * from words, rows: [['7']] }
- run: { command: shout, regex: 'heard QUIET of (\\d+)', save: length }
- expect-value: ${length} == 5";
    assert!(!was_paced(&run_as_json(&project, steps).exits(PASSED)));
    assert!(was_paced(
        &run_as_json(&project, "- run: dawdle").exits(PASSED)
    ));
    let failing = ["run: knock", "run: { command: shout, text: UIET }"];
    let messages = project.messages_of(JOIN, &failing);
    assert!(
        messages.contains("the command `knock` failed (exit status: 1)"),
        "{messages}"
    );
    assert!(
        messages.contains("the command `shout` did not print \"UIET\""),
        "{messages}"
    );
}

#[test]
fn a_slip_in_how_services_are_named_is_refused_at_its_place() {
    let worker = "[shakedown.services.worker]\ncommand =";
    for (table, message) in [
        (
            format!("{worker} ['w', '{{port.stor}}']"),
            "did you mean `store`",
        ),
        (
            format!("{worker} ['w', '{{database}}']"),
            "`database` is missing",
        ),
        (
            format!("{worker} ['w', '{{forward.80}}']"),
            "only for `commands`",
        ),
        (
            format!("{worker} ['w']\nhosts = ['w.test:1']"),
            "is not told its port",
        ),
        (
            format!("{worker} ['{{port}}']\nhosts = ['Store.test:70']"),
            "leads to the service `store` too",
        ),
        (
            format!("{worker} ['w']\nports.side = []"),
            "is not told this port",
        ),
        (
            format!("{worker} ['{{port.front}}']\nports.front = []"),
            "`{port.front}` is taken",
        ),
        (
            format!("{worker} ['{{port.side}}']\nports.side = 'store.test:70'"),
            "leads to the service `store` too",
        ),
        (
            "[shakedown.services.board]\ncommand = ['w']".into(),
            "no service's name",
        ),
        (
            "[shakedown.commands]\nseed = ['s', '{port}']".into(),
            "name the service",
        ),
    ] {
        let ran = project().configured(&table).run("- delay: 1s");
        ran.exits(BAD_INPUT).says(message).says("wokwi.toml:");
    }
    for (step, message) in [
        ("server: kill", "name one of `store`, `front`"),
        (
            "snapshot-db: { name: all, service: frnt }",
            "did you mean `front`",
        ),
        (
            "wait-serial: { regex: 'a(b)', save: [x, y] }",
            "has no group 2 for `y`",
        ),
        (
            "wait-serial: { text: ab, save: x }",
            "`save` needs a `regex`",
        ),
        (
            "network: { service: front, loss: 5% }",
            "acts on all of a board's traffic",
        ),
        ("network: { service: front }", "this names no fault"),
        ("expect-value: 1 < 2", "checks nothing"),
    ] {
        project()
            .run(&format!("- {step}"))
            .exits(BAD_INPUT)
            .says(message);
    }
}
