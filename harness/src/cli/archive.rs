//! The flags of `run` that record its scenarios.

use std::path::PathBuf;
use std::time::SystemTime;

use super::output;
use crate::error::Outcome;
use crate::files;
use crate::project::Project;
use crate::report::{Archive, Index, Site, Summary};
use crate::scenario::Scenario;
use crate::source::{absolute, shown};
use crate::video::Videos;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Also write a report, DIR/index.html, in which each scenario can be replayed
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,

    /// Write an animation to this .gif; of several scenarios, to a folder so named
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "videos")]
    video: Option<PathBuf>,
}

impl Arguments {
    /// What the run writes, which is no reason for `--watch` to run again.
    pub fn files(&self) -> Vec<PathBuf> {
        let folder_of_videos = self.video.iter().map(|path| path.with_extension(""));
        let given = self.report.iter().chain(&self.video).cloned();
        given.chain(folder_of_videos).collect()
    }

    /// `shard` is K and N.
    pub fn open(
        &self,
        project: &Project,
        scenarios: &[Scenario],
        shard: Option<(usize, usize)>,
    ) -> Outcome<Option<Archive>> {
        let plan = |path: &PathBuf| Videos::plan(path, scenarios.len());
        let videos = self.video.as_ref().map(plan).transpose()?;
        let site = self.report.as_deref().map(Site::create).transpose()?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let mut index = Index::new(files::name(&absolute(&project.folder)), now.as_secs());
        index.shards.extend(shard);
        Ok((site.is_some() || videos.is_some()).then(|| Archive::new(site, videos, index)))
    }
}

pub fn close(archive: &Archive, summary: &Summary) -> Outcome {
    archive.close(summary)?;
    if let Some(path) = archive.videos.as_ref().and_then(Videos::written) {
        output::remark(&format!("video: {}", shown(path)));
    }
    if let Some(site) = &archive.site {
        output::remark(&format!("report: {}", shown(&site.page())));
    }
    Ok(())
}
