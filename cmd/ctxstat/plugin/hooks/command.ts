// /ctxstat shows a profile of the conversation. Its text is for display only,
// so it costs no request and does not enter the window that it measures.
import type { Register } from 'claude-code'

const name = 'ctxstat'
const notInstalled = 'ctxstat is not on the PATH. Its README says how to install it.'
const nothingYet = 'There is nothing to profile until the first response.'

const display = (text: string) => ({ text, isTextDisplayOnly: true as const })

export const register: Register = on => {
  on('session.start', async ($, event, next) => {
    await $.command.register({ name, description: 'What filled this conversation, and what that cost' })
    return next(event)
  })

  on('command.run', { command: name }, async $ => {
    const session = await $.session.info()
    try {
      const profile = await $.process.run([name, 'profile', session.transcriptPath])
      if (profile.exitCode === 0) {
        return display(profile.stdout)
      }
      // The client writes no transcript before the first prompt.
      return display(profile.stderr.includes('does not exist') ? nothingYet : profile.stderr)
    } catch {
      return display(notInstalled)
    }
  })
}
