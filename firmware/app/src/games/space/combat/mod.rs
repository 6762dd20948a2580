//! Taking turns: a ship, a cell, the shot, and the enemy's answer.

mod view;

use alloc::format;
use alloc::string::String;

use battleship_rules::Player;
use battleship_rules::space::{Blast, LAYER, Point, Report, Ship};

use super::mission::{self, Mission};
use super::scope::{leaf, point_name};
use super::sounds;
use crate::games::solo::Overlay;
use crate::games::solo::flight::Flight;
use crate::theme::Color;
use crate::widgets::{Outcome, Popup, steer};
use crate::{Context, Key, tunes};

/// How long the player's shot stays on show before the computer answers.
const ANSWER_MS: u64 = 600;

// The keypad's top row works the top field's selector, and its third row the other.
const ENEMY_LAYER_BEFORE: Key = Key::Digit(1);
const ENEMY_LAYER_AFTER: Key = Key::Digit(3);
const OWN_LAYER_BEFORE: Key = Key::Digit(7);
const OWN_LAYER_AFTER: Key = Key::Digit(9);

pub struct PlayAgain;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Ship,
    Cell,
    /// How the two buttons work the selectors.
    Layer,
    /// No ship is ready.
    Pass,
    Firing,
    EnemyTurn,
    Over,
}

/// A shot under way.
struct Salvo {
    /// Whose field it is aimed at.
    owner: Player,
    flight: Flight,
    report: Report,
    /// The ship that the Death Star destroys in return.
    lost: Option<Ship>,
    /// The mission as it will be once the shot has landed.
    after: Mission,
}

/// The last thing that happened to a field.
#[derive(Default)]
struct News {
    text: String,
    blast: Option<(Blast, Point)>,
}

pub struct Combat {
    mission: Mission,
    step: Step,
    /// The chosen ship's place in the fleet.
    ship: usize,
    /// Its layer is the one shown of the enemy's field.
    cursor: Point,
    own_layer: u8,
    salvo: Option<Salvo>,
    own_news: News,
    enemy_news: News,
}

impl Combat {
    pub fn new(mission: Mission, ctx: &mut Context) -> Self {
        let mut combat = Self {
            mission,
            step: Step::Ship,
            ship: 0,
            cursor: Point::default(),
            own_layer: 0,
            salvo: None,
            own_news: News::default(),
            enemy_news: News::default(),
        };
        combat.next_turn(ctx);
        combat.show_ship();
        combat
    }

    pub fn key(&mut self, key: Key, ctx: &mut Context) -> Outcome<PlayAgain> {
        match (self.step, key) {
            // The keypad has keys of its own for the layers.
            (Step::Cell, Key::Back) if ctx.by_button() => self.step = Step::Layer,
            (Step::Cell | Step::Layer, Key::Back) => self.step = Step::Ship,
            (_, Key::Back) => return Outcome::Back,
            (Step::Firing, _) => {}
            (_, ENEMY_LAYER_BEFORE) => leaf(&mut self.cursor.layer, false),
            (_, ENEMY_LAYER_AFTER) => leaf(&mut self.cursor.layer, true),
            (_, OWN_LAYER_BEFORE) => leaf(&mut self.own_layer, false),
            (_, OWN_LAYER_AFTER) => leaf(&mut self.own_layer, true),
            (Step::Ship, Key::Confirm) => self.take_ship(ctx),
            (Step::Ship, Key::DOWN | Key::RIGHT | Key::Next) => self.browse_ships(true),
            (Step::Ship, Key::UP | Key::LEFT | Key::HoldNext) => self.browse_ships(false),
            (Step::Cell, Key::Confirm) => self.fire(ctx),
            (Step::Cell, _) => _ = steer(&mut self.cursor.cell, key, LAYER),
            (Step::Layer, Key::Confirm) => self.step = Step::Cell,
            (Step::Pass, Key::Confirm) => self.pass(ctx),
            (Step::Over, Key::Confirm) => return Outcome::Chosen(PlayAgain),
            (_, Key::DOWN | Key::Next) => leaf(&mut self.cursor.layer, true),
            (_, Key::UP) => leaf(&mut self.cursor.layer, false),
            (_, Key::HoldNext) => leaf(&mut self.own_layer, true),
            _ => {}
        }
        Outcome::Pending
    }

    pub fn wake(&mut self, ctx: &mut Context) -> Option<Overlay> {
        if let Some(salvo) = self.salvo.as_mut() {
            let landed = salvo.flight.advance(ctx);
            let salvo = self.salvo.take_if(|_| landed)?;
            return self.land(salvo, ctx);
        }
        if self.step == Step::EnemyTurn {
            self.computer_moves(ctx);
        }
        None
    }

    pub fn summary(&self) -> String {
        self.mission.summary()
    }

    fn chosen(&self) -> &Ship {
        &self.mission.own().ships()[self.ship]
    }

    fn show_ship(&mut self) {
        self.own_layer = self.chosen().layer;
    }

    /// Goes through every survivor, so that the player can see how long each still rests.
    fn browse_ships(&mut self, forward: bool) {
        let own = self.mission.own();
        let count = own.ships().len();
        let stride = if forward { 1 } else { count - 1 };
        let mut others = (1..count).map(|step| (self.ship + step * stride) % count);
        let survivor = others.find(|&index| !own.is_destroyed(&own.ships()[index]));
        self.ship = survivor.unwrap_or(self.ship);
        self.show_ship();
    }

    fn take_ship(&mut self, ctx: &mut Context) {
        if self.mission.own().ready().any(|ship| ship == self.ship) {
            self.step = Step::Cell;
        } else {
            ctx.play(tunes::REFUSE);
        }
    }

    fn fire(&mut self, ctx: &mut Context) {
        let mut after = self.mission.clone();
        match after.fire(self.ship, self.cursor) {
            Ok((report, lost)) => {
                self.step = Step::Firing;
                self.launch(Player::Computer, report, lost, after, ctx);
            }
            Err(_) => ctx.play(tunes::REFUSE),
        }
    }

    fn pass(&mut self, ctx: &mut Context) {
        if let Mission::Battle(battle) = &mut self.mission
            && battle.pass().is_ok()
        {
            self.enemy_news = News::plain("You passed".into());
            self.mission.save(ctx);
            self.next_turn(ctx);
        }
    }

    fn computer_moves(&mut self, ctx: &mut Context) {
        let Mission::Battle(mut battle) = self.mission.clone() else {
            return;
        };
        let shot = battle.computer_moves().ok().flatten();
        let after = Mission::Battle(battle);
        if let Some(report) = shot {
            self.own_layer = self.damaged_layer(&report).unwrap_or(report.target.layer);
            self.launch(Player::Human, report, None, after, ctx);
        } else {
            self.own_news = News::plain("The enemy passed".into());
            self.mission = after;
            self.mission.save(ctx);
            self.next_turn(ctx);
        }
    }

    /// Where the enemy's coming shot does harm, which need not be the layer that it is aimed at.
    fn damaged_layer(&self, report: &Report) -> Option<u8> {
        let own = self.mission.own();
        let blast = report.gunner.blast().at(report.target);
        let fresh = blast.without(own.chart().struck);
        let struck = |ship: &&Ship| !ship.volume().intersection(fresh).is_empty();
        own.survivors().find(struck).map(|ship| ship.layer)
    }

    fn launch(
        &mut self,
        owner: Player,
        report: Report,
        lost: Option<Ship>,
        after: Mission,
        ctx: &mut Context,
    ) {
        let from = view::grid(owner.other()).bounds().center();
        let flight = Flight::launch(from, view::grid(owner).cell(report.target.cell), 0, ctx);
        ctx.play(sounds::LASER);
        self.salvo = Some(Salvo {
            owner,
            flight,
            report,
            lost,
            after,
        });
    }

    fn land(&mut self, salvo: Salvo, ctx: &mut Context) -> Option<Overlay> {
        let Salvo { report, lost, .. } = salvo;
        let news = News {
            text: mission::describe(&report),
            blast: Some((report.gunner.blast(), report.target)),
        };
        match salvo.owner {
            Player::Human => self.own_news = news,
            Player::Computer => self.enemy_news = news,
        }
        ctx.play(mission::sound(&report));
        self.mission = salvo.after;
        self.mission.save(ctx);
        self.next_turn(ctx);
        if self.step == Step::Ship && salvo.owner == Player::Computer {
            // The turn goes on, so there is no shot of the enemy's to look at.
            self.show_ship();
        }
        let alarm = lost.map(|ship| self.mourn(&ship, ctx));
        let Some(won) = self.mission.won() else {
            return alarm;
        };
        if let Some(centre) = self.mission.uncovered_centre() {
            self.cursor = centre;
            self.enemy_news = News::plain(format!("Its centre was {}", point_name(centre)));
        }
        Some(Overlay::verdict(won, self.mission.epilogue(won), ctx))
    }

    fn mourn(&mut self, ship: &Ship, ctx: &mut Context) -> Overlay {
        ctx.play(sounds::SUPERLASER);
        self.own_layer = ship.layer;
        self.own_news = News::plain(mission::destroyed(ship.class));
        let text = format!("You lost a ship:\n{}", ship.class.name());
        Overlay::Notice(Popup::notice("The Death Star fires", text).accent(Color::Orange))
    }

    /// Offers the heaviest gun that is ready, or lets the computer move.
    fn next_turn(&mut self, ctx: &mut Context) {
        self.step = if self.mission.won().is_some() {
            Step::Over
        } else if self.mission.computer_is_next() {
            ctx.wake_in(ANSWER_MS);
            Step::EnemyTurn
        } else if let Some(ship) = self.mission.own().ready().next() {
            self.ship = ship;
            Step::Ship
        } else {
            Step::Pass
        };
    }
}

impl News {
    fn plain(text: String) -> Self {
        Self { text, blast: None }
    }
}
