import { expect, test } from "vitest";
import { verbOf } from "./acting-url.ts";

/** Links that carry an anti-forgery token are changes by another rule, and are left out here. */
const SITES: Record<string, { acts: string; reads: string }> = {
  "any site": {
    acts: `/delete?id=7 /items/7?_method=DELETE /items/7?_method=put /items/7/remove /items/7/remove/ /items/7/delete
      /delete/7 /delete/7/ /users/bob/delete /user/delete/bob /deleteUser.php /deleteuser.php?u=3 /user_delete.php?id=7
      /DELETE.ASPX?ID=7 /%64elete?id=7 /delete;jsessionid=1?id=7 /logout /logout/ /logout.php /log-out /Account/LogOff
      /?logout /?logout=1 /?action=trash /?do=delete /?a=1;op=remove /?delete=7 /cart?remove_item=3 /?add-to-cart=7
      /orders/7/cancel /approve?id=7 /mail/7/archive /unsubscribe?u=4 /delete-account /cart/clear /vote?id=7&how=up
      /blog/7/delete /blog/delete?id=7 /tags/7/remove /transfer?to=bob&amount=5 /index.php?route=account/logout
      /index.php?action=delete&id=7 /notifications/7/mark-read /todos/7/toggle`,
    reads: `/ /wiki/Delete /blog/how-to-delete-a-branch /how-to-delete-a-branch /?q=delete /search?q=logout /search/delete
      /docs/api/delete /docs/api/delete/ /docs/sql-delete.html /reference/delete.php /tags/delete /items/7/edit
      /questions/123/delete-branch /2020/05/remove-stains /items?action=edit&id=7 /items/7?_method=GET /trash /archive/2020
      /watch?v=abc123 /items?status=deleted /items?deleted=1 /items?delete=0 /items?sort=delete /login?next=/logout
      /login?next=/delete%3Fid%3D7 /items/7/delete/confirm /items/7/confirm_delete /confirm-delete?id=7 /logout/success
      /logged-out /payment/cancel /password/reset /icons/delete.png /transfer /subscribe /?action=archive /deleted-items`,
  },
  Django: {
    acts: "/admin/logout/ /accounts/logout/?next=/ /polls/7/delete/?confirm=yes /delete/?id=7",
    reads: `/7/delete/ /admin/auth/user/7/delete/ /admin/auth/user/7/delete/?_changelist_filters=q%3Dbob
      /posts/first-post/delete/ /admin/auth/user/7/change/ /admin/auth/user/add/ /admin/auth/user/?is_staff__exact=1`,
  },
  Rails: {
    acts: "/users/sign_out /posts/7?_method=delete /posts/destroy/7 /posts/7/publish",
    reads: "/users/sign_in /posts/new /posts/7/edit /users/cancel",
  },
  WordPress: {
    acts: `/wp-admin/post.php?post=7&action=trash /wp-admin/post.php?post=7&action=untrash /wp-login.php?action=logout
      /wp-admin/plugins.php?action=deactivate&plugin=a /wp-json/wp/v2/posts/7?_method=DELETE`,
    reads: `/wp-admin/post.php?post=7&action=edit /wp-admin/edit.php?post_status=trash /wp-admin/edit.php?trashed=1&ids=7
      /wp-login.php?loggedout=true /wp-admin/upload.php?mode=list`,
  },
  DokuWiki: {
    acts: "/doku.php?id=start&do=logout /doku.php?id=start&do[delete]=1 /lib/exe/mediamanager.php?delete=a.png",
    reads: `/doku.php?id=delete /doku.php?id=start&do=edit /doku.php?id=start&do=revisions /doku.php?id=start&do=subscribe
      /doku.php?do=search&q=delete /doku.php?id=start&do=admin&page=revert`,
  },
  MediaWiki: {
    acts: "/w/index.php?title=Tea&action=rollback&from=Bob&token=abc",
    reads: `/w/index.php?title=Tea&action=delete /w/index.php?title=Tea&action=purge /wiki/Tea?action=delete
      /w/index.php?title=Tea&action=edit&undo=7 /wiki/Special:Log/delete /wiki/Special:UserLogout /wiki/Delete_key`,
  },
  Gitea: {
    acts: "/user/logout",
    reads: `/ann/tea/src/branch/main/delete.php /ann/tea/_delete/main/docs/a.md /ann/tea/issues?state=closed
      /ann/tea/archive/main.zip /ann/tea/stars /ann/tea/commits/branch/remove`,
  },
  phpBB: {
    acts: "/ucp.php?mode=logout&sid=1f /viewtopic.php?t=7&watch=topic&hash=1f /index.php?mark=forums&hash=1f",
    reads: "/posting.php?mode=delete&p=7 /posting.php?mode=reply&t=7 /memberlist.php?mode=viewprofile&u=2",
  },
  Moodle: {
    acts: "/login/logout.php /course/delete.php?id=7&delete=1f",
    reads: "/course/delete.php?id=7 /mod/forum/post.php?delete=7 /course/view.php?id=7 /course/edit.php?id=7",
  },
  Drupal: {
    acts: "/user/logout /comment/7/approve?token=abc",
    reads: `/node/7/delete /node/7/delete?destination=/admin/content /user/7/cancel /user/logout/confirm
      /admin/structure/types/manage/page/delete /admin/modules/uninstall /node/7/revisions/3/revert`,
  },
  Jenkins: {
    acts: "/logout /job/site/doDelete /job/site/7/stop /queue/cancelItem?id=7",
    reads: "/job/site/delete /job/site/7/confirmDelete /job/site/configure /job/site/7/console",
  },
};

test.each(Object.entries(SITES))("tells acts from reads on %s", (_, { acts, reads }) => {
  const acting = (paths: string) => paths.split(/\s+/).filter((path) => verbOf(new URL(path, "https://site.test")));
  expect(acting(acts)).toEqual(acts.split(/\s+/));
  expect(acting(reads)).toEqual([]);
});
