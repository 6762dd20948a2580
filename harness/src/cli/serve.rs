//! The flags of `shakedown serve`.

use crate::tools::serve::Options;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shakedown serve --port 9400
  WOKWI_CLI_SERVER=ws://127.0.0.1:9400 WOKWI_CLI_TOKEN=any pytest --embedded-services idf,wokwi")]
pub struct Arguments {
    /// The port on loopback [default: any free one]
    #[arg(long, value_name = "PORT")]
    port: Option<u16>,
}

impl From<Arguments> for Options {
    fn from(flags: Arguments) -> Self {
        let port = flags.port.unwrap_or(0);
        Self { port }
    }
}
