// Another system's files, unpacked from Debian's packages, and a command that sees them in place of this machine's.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { installOnce } from '../release/toolchain.mjs';
import { root, run } from '../run.mjs';

/** The address of the Debian mirror that this machine uses. */
function mirror() {
  const query = ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian'];
  const [address] = execFileSync('apt-get', query, { encoding: 'utf8' }).split('\n');
  if (!address) throw new Error('this target needs a Debian machine on which `apt-get update` has been run');
  return address;
}

/** Unpacks packages and all that they depend on. Apt keeps its state in the folder, so this installs nothing. */
export function debianSysroot(name, { release, architecture, packages }) {
  const sysroot = join(root, '.cache', name, 'sysroot');
  installOnce(sysroot, [release, ...packages], () => {
    const state = join(sysroot, 'apt');
    for (const folder of ['apt/lists/partial', 'apt/archives/partial', 'usr/lib', 'usr/bin', 'usr/sbin'])
      fs.mkdirSync(join(sysroot, folder), { recursive: true });
    // Packages name these folders, which a running system has under /usr.
    for (const folder of ['lib', 'bin', 'sbin']) fs.symlinkSync(`usr/${folder}`, join(sysroot, folder));
    fs.writeFileSync(join(state, 'status'), '');
    fs.writeFileSync(join(state, 'sources.list'), `deb ${mirror()} ${release} main\n`);
    const options = Object.entries({
      'APT::Architecture': architecture,
      'APT::Architectures': architecture,
      'APT::Sandbox::User': 'root',
      'Dir::Etc::SourceList': join(state, 'sources.list'),
      'Dir::Etc::SourceParts': '-',
      'Dir::State': state,
      'Dir::State::status': join(state, 'status'),
      'Dir::Cache': state,
    }).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
    run('apt-get', [...options, 'update', '-qq']);
    run('apt-get', [...options, 'install', '-qq', '--download-only', '--no-install-recommends', ...packages]);
    const unpack =
      'for deb in apt/archives/*.deb; do dpkg-deb --fsys-tarfile $deb | tar -x --keep-directory-symlink; done';
    run('sh', ['-ec', unpack], { cwd: sysroot });
    fs.rmSync(state, { recursive: true });
  });
  return sysroot;
}

/**
 * The start of a command line that runs the rest in namespaces of its own. There the sysroot lies over /usr, and the
 * release binaries over prebuilds/, so that the package picks its binary as it does for a user.
 */
export function inSysroot(sysroot, prebuilds, ...moreSteps) {
  const steps = [
    'mount --bind "$2" prebuilds',
    ...moreSteps,
    'mount -t overlay overlay -o "lowerdir=$1/usr:/usr" /usr',
    'shift 2',
    'exec "$@"',
  ];
  return ['unshare', '--map-root-user', '--mount', 'sh', '-ec', steps.join('\n'), 'sh', sysroot, prebuilds];
}
