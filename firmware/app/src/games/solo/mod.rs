//! What the solo games share: a menu over the game, the directions, and taking up a saved game.

pub mod flight;
pub mod sea;

use alloc::boxed::Box;
use alloc::string::String;

use super::Game;
use crate::canvas::Font;
use crate::theme::{BODY, CENTER, Color, MARGIN};
use crate::widgets::{Hints, Item, Menu, Outcome, Popup, page, seascape};
use crate::{Canvas, Context, Key, tunes};

/// A moment to look at the game again, before whatever the menu held up goes on.
const RESUME_MS: u64 = 400;

/// While a shot is under way, or the computer moves.
pub const WATCHING: Hints = Hints {
    keys: &[("*", "menu")],
    next: ("", ""),
    ok: ("", "menu"),
};

/// The screens of one solo game.
pub trait Solo: Sized + 'static {
    const NAME: &str;
    /// At most 16 lines of 32 characters.
    const DIRECTIONS: &str;

    fn fresh(ctx: &mut Context) -> Self;

    /// The unfinished game in flash, if there is one.
    fn restore(ctx: &mut Context) -> Option<Self>;

    /// May ask for something to be shown over the game.
    fn key(&mut self, key: Key, ctx: &mut Context) -> Option<Overlay>;

    fn wake(&mut self, _ctx: &mut Context) -> Option<Overlay> {
        None
    }

    fn draw(&self, canvas: &mut Canvas, debug: bool);

    /// How the game stands, in at most 32 characters, for a player who comes back to it.
    fn summary(&self) -> String;

    /// Draws the picture at the top of the menu, and gives the row where it ends.
    fn draw_scene(canvas: &mut Canvas) -> i32 {
        seascape(canvas);
        BODY.y + 80
    }
}

/// What covers a game. The game's time stands still meanwhile.
pub enum Overlay {
    Menu(Menu),
    Directions,
    Notice(Popup),
}

impl Overlay {
    pub const MENU: Self = Self::Menu(Menu::new());

    /// Announces the end of a game, with its tune.
    pub fn verdict(won: bool, text: &str, ctx: &mut Context) -> Self {
        let (title, accent, tune) = if won {
            ("Victory", Color::Green, tunes::WIN)
        } else {
            ("Defeat", Color::Orange, tunes::LOSE)
        };
        ctx.play(tune);
        Self::Notice(Popup::notice(title, text).accent(accent))
    }
}

#[derive(Clone, Copy)]
enum Action {
    Resume,
    NewGame,
    Directions,
    Leave,
}

#[rustfmt::skip]
const ACTIONS: [(Action, &str, &str); 4] = [
    (Action::Resume, "Resume", "Go on where you were."),
    (Action::NewGame, "New Game", "Give up this game and start another."),
    (Action::Directions, "Directions", "How to play."),
    (Action::Leave, "Leave", "Choose another game. An unfinished one is kept for later."),
];

/// Opens a solo game: at its start, or at its menu if a saved game is waiting.
pub fn open<S: Solo>(ctx: &mut Context) -> Box<dyn Game> {
    let saved = S::restore(ctx);
    Box::new(Session {
        overlay: saved.is_some().then_some(Overlay::MENU),
        game: saved.unwrap_or_else(|| S::fresh(ctx)),
        overdue: false,
        debug: ctx.debug(),
    })
}

struct Session<S> {
    game: S,
    overlay: Option<Overlay>,
    /// Whether the game's wake-up came while it was covered.
    overdue: bool,
    debug: bool,
}

impl<S: Solo> Session<S> {
    fn act(&mut self, action: Action, ctx: &mut Context) {
        match action {
            Action::Resume => {
                self.overlay = None;
                if core::mem::take(&mut self.overdue) {
                    ctx.wake_in(RESUME_MS);
                }
            }
            Action::NewGame => {
                ctx.forget();
                ctx.cancel_wake();
                ctx.leds(0);
                (self.game, self.overlay, self.overdue) = (S::fresh(ctx), None, false);
            }
            Action::Directions => self.overlay = Some(Overlay::Directions),
            Action::Leave => ctx.exit(),
        }
    }

    fn draw_menu(&self, canvas: &mut Canvas, menu: &Menu) {
        page(canvas, S::NAME, "Paused", &Hints::MENU);
        let top = S::draw_scene(canvas);
        let summary = self.game.summary();
        canvas.text_centered(CENTER, top + 4, &summary, Font::Bold, Color::Foam);
        let items = ACTIONS.map(|(_, label, note)| Item::new(label).note(note));
        menu.draw_from(canvas, top + 24, &items);
    }
}

impl<S: Solo> Game for Session<S> {
    fn key(&mut self, key: Key, ctx: &mut Context) {
        match &mut self.overlay {
            None => self.overlay = self.game.key(key, ctx),
            Some(Overlay::Menu(menu)) => match menu.key(key, ACTIONS.len()) {
                Outcome::Pending => {}
                Outcome::Chosen(index) => self.act(ACTIONS[index].0, ctx),
                Outcome::Back => self.act(Action::Resume, ctx),
            },
            Some(Overlay::Directions | Overlay::Notice(_)) => {
                if matches!(key, Key::Confirm | Key::Back) {
                    self.act(Action::Resume, ctx);
                }
            }
        }
    }

    fn wake(&mut self, ctx: &mut Context) {
        match self.overlay {
            Some(_) => self.overdue = true,
            None => self.overlay = self.game.wake(ctx),
        }
    }

    fn settings_changed(&mut self, ctx: &mut Context) {
        self.debug = ctx.debug();
    }

    fn draw(&self, canvas: &mut Canvas) {
        match &self.overlay {
            None => self.game.draw(canvas, self.debug),
            Some(Overlay::Menu(menu)) => self.draw_menu(canvas, menu),
            Some(Overlay::Directions) => {
                page(canvas, S::NAME, "Directions", &Hints::CONTINUE);
                let mut area = BODY.inset(MARGIN / 2);
                (area.x, area.width) = (MARGIN, BODY.width - 2 * MARGIN);
                canvas.paragraph(area, S::DIRECTIONS, Font::Body, Color::White);
            }
            Some(Overlay::Notice(popup)) => {
                self.game.draw(canvas, self.debug);
                popup.draw(canvas);
            }
        }
    }
}
